apiVersion: apps/v1
kind: Deployment
metadata:
  name: extraction
  labels: {outcrop/service: "true"}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: extraction}
  template:
    metadata:
      labels: {app.kubernetes.io/name: extraction}
    spec:
      containers:
        - name: main
          image: outcrop:0.1.0
          args: [serve, --only, extraction, --listen, "0.0.0.0:7423"]
          envFrom:
            - configMapRef: {name: outcrop}
          ports:
            - {name: grpc, containerPort: 7423}
          resources:
            requests: {cpu: "4", memory: 2Gi, ephemeral-storage: 3Gi}
            limits: {memory: 8Gi}
          volumeMounts:
            - {name: models, mountPath: /var/cache/outcrop/models, readOnly: true}
      initContainers:
        # This image cannot export, so the command fails until the Job `models` has done it.
        - name: await-models
          image: outcrop:0.1.0
          command: [sh, -c, 'for name in $MODELS; do until outcrop models add "$name"; do sleep 5; done; done']
          envFrom:
            - configMapRef: {name: outcrop-models}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: models, mountPath: /var/cache/outcrop/models, readOnly: true}
      volumes:
        - {name: home, emptyDir: {}}
        - name: models
          persistentVolumeClaim: {claimName: models}
---
apiVersion: v1
kind: Service
metadata:
  name: extraction
spec:
  clusterIP: None  # callers balance over the pods' addresses
  selector: {app.kubernetes.io/name: extraction}
  ports:
    - {name: tls-grpc, port: 7423}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: extraction
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: extraction}
