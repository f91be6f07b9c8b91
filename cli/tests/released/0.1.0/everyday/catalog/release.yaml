namespace: N
