apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: main
          env:
            - {name: OUTCROP_STORE, value: /var/lib/outcrop-store/store, valueFrom: null}
          volumeMounts:
            - {name: store, mountPath: /var/lib/outcrop-store}
      volumes:
        - name: store
          persistentVolumeClaim: {claimName: store}
