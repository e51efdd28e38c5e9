# An ensemble that is saved to a bucket at 03:00 in Seoul. It needs the Secret "s3", with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
apiVersion: jam2in.com/v1
kind: ArcusZookeeper
metadata:
  name: shared
spec:
  backup:
    schedule: "0 3 * * *"
    timeZone: Asia/Seoul
    keep: 14
    s3:
      endpoint: https://s3.example.com
      bucket: backups
      prefix: production
      credentialsSecretName: s3
