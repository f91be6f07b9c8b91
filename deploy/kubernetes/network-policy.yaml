apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: proofhouse
spec:
  podSelector:
    matchExpressions:
      - { key: app, operator: In, values: [proofhouse-server, proofhouse-worker] }
  # Nothing comes in, but for what the next policy allows.
  policyTypes: [Ingress, Egress]
  egress:
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
    # HTTPS (S3, git, GitHub, the registry), SMTP, OTLP, Postgres and Redis. Narrow `to` down to your own.
    - to:
        - namespaceSelector: {}
        - ipBlock: { cidr: 0.0.0.0/0, except: [169.254.0.0/16] }
      ports: [{ port: 443 }, { port: 465 }, { port: 587 }, { port: 4318 }, { port: 5432 }, { port: 6379 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: server
spec:
  podSelector:
    matchLabels: { app: proofhouse-server }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: http }]
