# For each of Outcrop's six services.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      labels: {outcrop/service: "true"}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
    spec:
      terminationGracePeriodSeconds: 45  # preStop, then OUTCROP_DRAIN_SECONDS, and some to spare
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {outcrop/service: "true"}
          matchLabelKeys: [app.kubernetes.io/name]
      containers:
        - name: main
          env:
            - name: OUTCROP_SERVICE_KEY
              valueFrom:
                secretKeyRef: {name: outcrop-keys, key: OUTCROP_SERVICE_KEY}
            # There is no CPU limit to throttle a query, so the request says how many threads to run.
            - name: OUTCROP_THREADS
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
          ports:
            - {name: metrics, containerPort: 9090}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          lifecycle:
            preStop:
              sleep: {seconds: 5}  # until load balancers have dropped the pod
          volumeMounts:
            - {name: home, mountPath: /var/lib/outcrop}
            - {name: cache, mountPath: /var/cache/outcrop}
            - {name: tls, mountPath: /etc/tls, readOnly: true}
      volumes:
        - {name: cache, emptyDir: {}}
        - name: tls
          secret: {secretName: outcrop-tls}
