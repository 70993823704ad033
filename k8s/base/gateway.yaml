# A StatefulSet, so that each gateway keeps its copy of the catalogue and need not read the whole log at a start.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: gateway
  labels: {outcrop/service: "true", outcrop/store: "true", outcrop/queue: "true"}
spec:
  replicas: 2
  serviceName: gateway
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: gateway}
    spec:
      containers:
        - name: main
          image: outcrop:0.1.0
          args: [serve, --only, gateway, --listen, "0.0.0.0:7420"]
          envFrom:
            - configMapRef: {name: outcrop}
            - secretRef: {name: outcrop-store, optional: true}  # the AWS_ variables
          env:
            - name: OUTCROP_ADMIN_KEY
              valueFrom:
                secretKeyRef: {name: outcrop-keys, key: OUTCROP_ADMIN_KEY}
          ports:
            - {name: grpc, containerPort: 7420}
            - {name: dispatch, containerPort: 7421}
            - {name: https, containerPort: 7480}
          resources:
            requests: {cpu: "1", memory: 1Gi, ephemeral-storage: 8Gi}
            limits: {memory: 6Gi}
  volumeClaimTemplates:
    - metadata:
        name: home
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
# For clients.
apiVersion: v1
kind: Service
metadata:
  name: outcrop
spec:
  selector: {app.kubernetes.io/name: gateway}
  ports:
    - {name: tls-grpc, port: 7420}
    - {name: https, port: 7480}
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  clusterIP: None  # callers balance over the pods' addresses
  selector: {app.kubernetes.io/name: gateway}
  ports:
    - {name: tls-grpc, port: 7420}
    - {name: tls-dispatch, port: 7421}
    - {name: metrics, port: 9090}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: gateway}
