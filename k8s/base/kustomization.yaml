# What every deployment shares. Apply an overlay, not this: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: outcrop
labels:
  - pairs: {app.kubernetes.io/part-of: outcrop}
    includeTemplates: true

resources:
  - namespace.yaml
  - gateway.yaml
  - ingest.yaml
  - extraction.yaml
  - classification.yaml
  - descriptors.yaml
  - search.yaml
  - models.yaml
  - redis.yaml
  - qdrant.yaml
  - autoscalers.yaml
  - network-policies.yaml

# A workload's labels say which of these it takes. The network policies read the same labels.
patches:
  - path: patches/confined.yaml
    target: {kind: Deployment|StatefulSet|Job}
  - path: patches/service.yaml
    target: {kind: Deployment|StatefulSet, labelSelector: outcrop/service}
  - path: patches/store.yaml
    target: {kind: Deployment|StatefulSet, labelSelector: outcrop/store}
  - path: patches/queue.yaml
    target: {kind: Deployment|StatefulSet, labelSelector: outcrop/queue}

configMapGenerator:
  # docs/configuration.md lists the settings. A change restarts the services.
  - name: outcrop
    literals:
      - OUTCROP_GATEWAY_ADDRESS=gateway:7420
      - OUTCROP_DISPATCH_ADDRESS=gateway:7421
      - OUTCROP_INGEST_ADDRESS=ingest:7422
      - OUTCROP_EXTRACTION_ADDRESS=extraction:7423
      - OUTCROP_CLASSIFICATION_ADDRESS=classification:7424
      - OUTCROP_SEARCH_ADDRESS=search:7425
      - OUTCROP_DESCRIPTORS_ADDRESS=descriptors:7426
      - OUTCROP_METRICS_ADDRESS=0.0.0.0:9090
      - OUTCROP_TLS_CA=/etc/tls/ca.crt
      - OUTCROP_TLS_CERT=/etc/tls/tls.crt
      - OUTCROP_TLS_KEY=/etc/tls/tls.key
      - OUTCROP_DRAIN_SECONDS=25
  - name: outcrop-queue
    literals:
      - OUTCROP_REDIS_URL=rediss://redis:6379/0?ssl_ca_certs=/etc/tls/ca.crt
  - name: outcrop-index
    literals:
      - OUTCROP_QDRANT_URL=https://qdrant:6333
      - OUTCROP_QDRANT_CA=/etc/tls/ca.crt
  - name: outcrop-models
    literals:
      - MODELS=clip  # separated by spaces
