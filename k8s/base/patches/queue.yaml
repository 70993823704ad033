# For the services that use Redis.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      labels: {outcrop/queue: "true"}
    spec:
      containers:
        - name: main
          env:
            - name: OUTCROP_REDIS_URL
              valueFrom:
                configMapKeyRef: {name: outcrop-queue, key: OUTCROP_REDIS_URL}
            - name: OUTCROP_REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: outcrop-keys, key: OUTCROP_REDIS_PASSWORD}
