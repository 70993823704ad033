# Gives descriptors PyTorch, which only `conv-words` on a network trained from scratch needs.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: descriptors}
      spec:
        template:
          spec:
            containers:
              - name: main
                image: outcrop-export:0.1.0
                resources:
                  requests: {cpu: "2", memory: 4Gi}
