apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: store
  namespace: outcrop
spec:
  # Not the cluster's default class: make this one, with `reclaimPolicy: Retain` and the mount option that NFS needs.
  storageClassName: outcrop-store
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Ti}
