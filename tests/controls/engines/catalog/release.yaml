namespace: Controls
