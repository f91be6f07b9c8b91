# Use this as a base: set the images, the catalog and the bucket, and create the secret. See docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: proofhouse
resources:
  - namespace.yaml
  - server.yaml
  - worker.yaml
  - network-policy.yaml
configMapGenerator:
  - name: proofhouse
    literals:
      - PROOFHOUSE_CATALOG=https://git.example.com/statements.git
      - PROOFHOUSE_BLOBS=s3://proofhouse
      - PROOFHOUSE_IMAGE=registry.example.com/proofhouse-checker:9.2
      - PROOFHOUSE_ENGINE_IMAGE=runs=registry.example.com/proofhouse-runner:1,unit-proof=registry.example.com/proofhouse-unit-proof:1,smt=registry.example.com/proofhouse-smt:1
      - PROOFHOUSE_LOG_FORMAT=json
images:
  - name: proofhouse
    newName: registry.example.com/proofhouse
    newTag: 0.1.0
