# The queue. One server is enough: while it is away ingest waits, and what it loses is refilled from the store.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  serviceName: redis
  selector:
    matchLabels: {app.kubernetes.io/name: redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: redis}
    spec:
      containers:
        - name: main
          image: redis:7.2-alpine
          command: [redis-server]
          args: [
            --port, "0", --tls-port, "6379", --tls-auth-clients, "no",
            --tls-cert-file, /etc/tls/tls.crt, --tls-key-file, /etc/tls/tls.key,
            --requirepass, $(REDISCLI_AUTH),
            --dir, /data, --appendonly, "yes", --maxmemory, 512mb, --maxmemory-policy, noeviction,
          ]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: outcrop-keys, key: OUTCROP_REDIS_PASSWORD}
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe: &ping
            exec:
              command: [redis-cli, -e, -p, "6379", --tls, --cacert, /etc/tls/ca.crt, ping]
            timeoutSeconds: 5
          livenessProbe:
            <<: *ping
            failureThreshold: 30
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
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
          requests: {storage: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: redis}
  ports:
    - {name: tls-redis, port: 6379}
