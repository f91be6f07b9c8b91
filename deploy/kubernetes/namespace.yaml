apiVersion: v1
kind: Namespace
metadata:
  name: proofhouse
  labels:
    # Each worker's Docker engine needs it.
    pod-security.kubernetes.io/enforce: privileged
