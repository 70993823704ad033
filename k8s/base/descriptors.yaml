apiVersion: apps/v1
kind: Deployment
metadata:
  name: descriptors
  labels: {outcrop/service: "true", outcrop/store: "true"}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: descriptors}
  template:
    metadata:
      labels: {app.kubernetes.io/name: descriptors}
    spec:
      containers:
        - name: main
          image: outcrop:0.1.0
          args: [serve, --only, descriptors, --listen, "0.0.0.0:7426"]
          envFrom:
            - configMapRef: {name: outcrop}
            - secretRef: {name: outcrop-store, optional: true}  # the AWS_ variables
          ports:
            - {name: grpc, containerPort: 7426}
          resources:
            requests: {cpu: 500m, memory: 512Mi, ephemeral-storage: 5Gi}
            limits: {memory: 8Gi}
      volumes:
        - {name: home, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: descriptors
spec:
  clusterIP: None  # callers balance over the pods' addresses
  selector: {app.kubernetes.io/name: descriptors}
  ports:
    - {name: tls-grpc, port: 7426}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: descriptors
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: descriptors}
