apiVersion: apps/v1
kind: Deployment
metadata:
  name: server
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app: proofhouse-server }
  template:
    metadata:
      labels: { app: proofhouse-server }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: proofhouse-server }
      containers:
        - name: server
          image: proofhouse
          # Visitors come through an ingress, which adds their address to X-Forwarded-For.
          command: [proofhouse, serve, --listen, "0.0.0.0:8080", --proxies, "1"]
          envFrom:
            - configMapRef: { name: proofhouse }
            - secretRef: { name: proofhouse-storage }
            - secretRef: { name: proofhouse-github, optional: true }
            - secretRef: { name: proofhouse-mail, optional: true }
          ports:
            - { name: http, containerPort: 8080 }
          # It listens once it has cloned and read the catalog.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          lifecycle:
            # The Service needs a moment to stop sending requests here.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 500m, memory: 512Mi, ephemeral-storage: 10Gi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: temporary, mountPath: /tmp }
      volumes:
        - { name: temporary, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: server
spec:
  selector: { app: proofhouse-server }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: server
spec:
  minAvailable: 1
  selector:
    matchLabels: { app: proofhouse-server }
