# Extraction on CPUs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: extraction}
      spec:
        template:
          spec:
            containers:
              - name: main
                env: [{name: OUTCROP_DEVICE, value: cpu}]
