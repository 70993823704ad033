# For the services that use the store.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      labels: {outcrop/store: "true"}
    spec:
      serviceAccountName: outcrop-store
      containers:
        - name: main
          env:
            # Required: without it, each pod would keep a store of its own, and lose it.
            - name: OUTCROP_STORE
              valueFrom:
                secretKeyRef: {name: outcrop-store, key: OUTCROP_STORE}
