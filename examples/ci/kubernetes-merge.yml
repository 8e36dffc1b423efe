# Joins the shards of kubernetes-shards.yml, and writes the suite into `package`.
apiVersion: batch/v1
kind: Job
metadata:
  name: testwright-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000 }
      volumes:
        - name: work
          persistentVolumeClaim: { claimName: testwright }
      containers:
        - name: merge
          image: REGISTRY/testwright
          volumeMounts: [{ name: work, mountPath: /work }]
          resources:
            requests: { cpu: '2', memory: 2Gi }
          command: [bash, -euc]
          args:
            - |
              testwright merge --package /work/package --jobs 2 /work/shards/*
