# bundle.sh adds sqlalchemy_uri.
database_name: termscore
expose_in_sqllab: true
allow_dml: false
extra: {}
uuid: 8ce0bdfb-8322-5014-a8fd-4a70a1b2dfdd
version: 1.0.0
