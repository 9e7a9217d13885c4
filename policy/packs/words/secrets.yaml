# secret-searches match what grep is given to pick the secrets out of env's output.
secret-searches: ['*token*', '*secret*', '*passw*', '*api*key*', '*access_key*']

# credential-headers are part of the name of an HTTP header that is meant to carry a secret.
credential-headers: [auth, key, token, cookie]

# login-forms match the body of a request that logs in.
login-forms: ['password=*', '*&password=*', 'client_secret=*', '*&client_secret=*', '*"password":*', '*"client_secret":*']
