apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
  labels: {outcrop/service: "true", outcrop/store: "true", outcrop/queue: "true"}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: search}
  template:
    metadata:
      labels: {app.kubernetes.io/name: search}
    spec:
      containers:
        - name: main
          image: outcrop:0.1.0
          args: [serve, --only, search, --listen, "0.0.0.0:7425"]
          envFrom:
            - configMapRef: {name: outcrop}
            - configMapRef: {name: outcrop-index}
            - secretRef: {name: outcrop-store, optional: true}  # the AWS_ variables
          env:
            - name: OUTCROP_QDRANT_KEY
              valueFrom:
                secretKeyRef: {name: outcrop-keys, key: OUTCROP_QDRANT_KEY}
          ports:
            - {name: grpc, containerPort: 7425}
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 2Gi}
      volumes:
        - {name: home, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: search
spec:
  clusterIP: None  # callers balance over the pods' addresses
  selector: {app.kubernetes.io/name: search}
  ports:
    - {name: tls-grpc, port: 7425}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: search
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: search}
