apiVersion: apps/v1
kind: Deployment
metadata:
  name: classification
  labels: {outcrop/service: "true", outcrop/store: "true"}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: classification}
  template:
    metadata:
      labels: {app.kubernetes.io/name: classification}
    spec:
      containers:
        - name: main
          image: outcrop:0.1.0
          args: [serve, --only, classification, --listen, "0.0.0.0:7424"]
          envFrom:
            - configMapRef: {name: outcrop}
            - secretRef: {name: outcrop-store, optional: true}  # the AWS_ variables
          ports:
            - {name: grpc, containerPort: 7424}
          resources:
            requests: {cpu: 500m, memory: 512Mi, ephemeral-storage: 2Gi}
            limits: {memory: 8Gi}
      volumes:
        - {name: home, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: classification
spec:
  clusterIP: None  # callers balance over the pods' addresses
  selector: {app.kubernetes.io/name: classification}
  ports:
    - {name: tls-grpc, port: 7424}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: classification
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: classification}
