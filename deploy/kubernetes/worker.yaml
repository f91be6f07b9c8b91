apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  strategy:
    rollingUpdate: { maxUnavailable: 1, maxSurge: 1 }
  selector:
    matchLabels: { app: proofhouse-worker }
  template:
    metadata:
      labels: { app: proofhouse-worker }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # A little more than --drain-timeout.
      terminationGracePeriodSeconds: 7260
      initContainers:
        # As a sidecar, the engine starts before the worker and stops after it.
        - name: engine
          image: docker:28-dind
          restartPolicy: Always
          # Under cgroup v2, the engine would put its containers outside the pod's cgroup, and so outside its limits.
          # With `dockerd` named, the image opens no TCP port. Steps have no network, so it needs no bridge.
          command:
            - sh
            - -ec
            - |
              own=
              if [ -f /sys/fs/cgroup/cgroup.controllers ]; then
                own=$(sed -n 's/^0:://p' /proc/self/cgroup)
                cd "/sys/fs/cgroup$own" && mkdir -p engine
                for process in $(cat cgroup.procs); do echo "$process" >engine/cgroup.procs || true; done
                sed 's/[^ ]*/+&/g' cgroup.controllers >cgroup.subtree_control
              fi
              exec dockerd-entrypoint.sh dockerd --cgroup-parent="${own%/}/steps" \
                --host=unix:///run/engine/docker.sock --bridge=none --iptables=false --ip6tables=false
          env: &engine
            - { name: DOCKER_HOST, value: "unix:///run/engine/docker.sock" }
          securityContext: { privileged: true }
          startupProbe:
            exec: { command: [docker, info] }
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 60
          # The steps run in here.
          resources:
            requests: { cpu: "8", memory: 36Gi, ephemeral-storage: 50Gi }
            limits: { memory: 36Gi }
          # The data folder has the same path in both containers, so mounts need no translating.
          volumeMounts:
            - &socket { name: socket, mountPath: /run/engine }
            - &data { name: data, mountPath: /data }
            - { name: images, mountPath: /var/lib/docker }
        - name: pull-images
          image: docker:28-dind
          command: [sh, -ec, 'docker pull "$PROOFHOUSE_IMAGE"; IFS=,; for named in $PROOFHOUSE_ENGINE_IMAGE; do docker pull "${named#*=}"; done']
          env: *engine
          envFrom:
            - configMapRef: { name: proofhouse }
          volumeMounts: [*socket]
      containers:
        - name: worker
          image: proofhouse
          # The engine reports the node's cores and memory, and not the pod's.
          command: [proofhouse, worker, --data=/data, --slots=8, --memory=34GiB, --drain-timeout=2h, --ready-file=/tmp/ready]
          env: *engine
          envFrom:
            - configMapRef: { name: proofhouse }
            - secretRef: { name: proofhouse-storage }
          readinessProbe:
            exec: { command: [sh, -c, "find /tmp/ready -mmin -1 | grep -q ."] }
          # Only after longer than a step may take, since a restart throws away the running steps.
          livenessProbe:
            exec: { command: [sh, -c, "find /tmp/ready -mmin -150 | grep -q ."] }
            initialDelaySeconds: 900
            periodSeconds: 60
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts: [*socket, *data, { name: temporary, mountPath: /tmp }]
      volumes:
        - { name: socket, emptyDir: {} }
        - { name: data, emptyDir: {} }
        - { name: images, emptyDir: {} }
        - { name: temporary, emptyDir: {} }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: proofhouse-worker }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: worker }
  # It takes a worker to plan the steps that are counted.
  minReplicas: 1
  maxReplicas: 16
  metrics:
    # A recording rule of deploy/prometheus/alerts.yml, served by an adapter for external metrics.
    - type: External
      external:
        metric: { name: proofhouse_wanted_slots }
        target: { type: AverageValue, averageValue: "8" }
  behavior:
    # A proof's width comes and goes, and a new worker has a cold cache.
    scaleDown: { stabilizationWindowSeconds: 900 }
