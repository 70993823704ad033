apiVersion: v1
kind: Namespace
metadata:
  name: outcrop
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# It has no rights in the cluster. Annotate it to give the services a cloud identity for the store.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: outcrop-store
automountServiceAccountToken: false
