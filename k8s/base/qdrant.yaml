# The index, on one node. What it loses is refilled from the store. For a cluster, see components/own-qdrant.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: qdrant
spec:
  serviceName: qdrant
  selector:
    matchLabels: {app.kubernetes.io/name: qdrant}
  template:
    metadata:
      labels: {app.kubernetes.io/name: qdrant}
    spec:
      containers:
        - name: main
          image: qdrant/qdrant:v1.21.0-unprivileged
          command: [bash, -c, ulimit -S -n hard && exec /qdrant/qdrant]  # it opens many files
          env:
            - {name: QDRANT__TELEMETRY_DISABLED, value: "true"}
            - name: QDRANT__SERVICE__API_KEY
              valueFrom:
                secretKeyRef: {name: outcrop-keys, key: OUTCROP_QDRANT_KEY}
            - {name: QDRANT__SERVICE__ENABLE_TLS, value: "true"}
            - {name: QDRANT__TLS__CERT, value: /etc/tls/tls.crt}
            - {name: QDRANT__TLS__KEY, value: /etc/tls/tls.key}
            - {name: QDRANT__TLS__CA_CERT, value: /etc/tls/ca.crt}
            - {name: QDRANT__STORAGE__STORAGE_PATH, value: /data/storage}
            - {name: QDRANT__STORAGE__SNAPSHOTS_PATH, value: /data/snapshots}
            - {name: QDRANT_INIT_FILE_PATH, value: /tmp/initialized}
          ports:
            - {name: https, containerPort: 6333}
          startupProbe:  # it loads its collections before it listens
            httpGet: {scheme: HTTPS, path: /livez, port: https}
            failureThreshold: 360
          readinessProbe:
            httpGet: {scheme: HTTPS, path: /readyz, port: https}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {scheme: HTTPS, path: /livez, port: https}
            timeoutSeconds: 10
            failureThreshold: 12
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 8Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tls, mountPath: /etc/tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: outcrop-tls}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: qdrant
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: qdrant}
  ports:
    - {name: https, port: 6333}
