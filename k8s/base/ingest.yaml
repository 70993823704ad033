apiVersion: apps/v1
kind: Deployment
metadata:
  name: ingest
  labels: {outcrop/service: "true", outcrop/store: "true", outcrop/queue: "true"}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: ingest}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ingest}
    spec:
      containers:
        - name: main
          image: outcrop:0.1.0
          args: [serve, --only, ingest, --listen, "0.0.0.0:7422"]
          envFrom:
            - configMapRef: {name: outcrop}
            - secretRef: {name: outcrop-store, optional: true}  # the AWS_ variables
          ports:
            - {name: grpc, containerPort: 7422}
          resources:
            requests: {cpu: "2", memory: 3Gi, ephemeral-storage: 8Gi}
            limits: {memory: 8Gi}
      volumes:
        - {name: home, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: ingest
spec:
  clusterIP: None  # callers balance over the pods' addresses
  selector: {app.kubernetes.io/name: ingest}
  ports:
    - {name: tls-grpc, port: 7422}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ingest
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: ingest}
