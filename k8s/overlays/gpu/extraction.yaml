apiVersion: apps/v1
kind: Deployment
metadata:
  name: extraction
spec:
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}  # a further pod might find no free GPU, and wait for ever
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: main
          image: outcrop-gpu:0.1.0
          env:
            - {name: OUTCROP_DEVICE, value: cuda}  # so that a GPU which does not work stops the start
          resources:
            requests: {memory: 4Gi}
            limits: {nvidia.com/gpu: 1}
      initContainers:
        - name: await-models
          image: outcrop-gpu:0.1.0
