# Downloads the models and exports them to ONNX. Those that the volume already holds are passed over.
apiVersion: batch/v1
kind: Job
metadata:
  name: models
spec:
  ttlSecondsAfterFinished: 600  # a Job cannot be changed, so it makes way for the next `apply`
  template:
    metadata:
      labels: {app.kubernetes.io/name: models}
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: outcrop-export:0.1.0
          command: [sh, -ec, 'for name in $MODELS; do outcrop models add "$name"; done']
          envFrom:
            - configMapRef: {name: outcrop-models}
          resources:
            requests: {cpu: "1", memory: 4Gi, ephemeral-storage: 3Gi}
            limits: {memory: 8Gi}
          volumeMounts:
            - {name: models, mountPath: /var/cache/outcrop/models}
      volumes:
        - name: models
          persistentVolumeClaim: {claimName: models}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: models
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 10Gi}
