"""Word lists that tell public and generic names from private ones."""

import re


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: Registered names, under any suffix, of sites that everyone uses.
PUBLIC_SITES = word_set("""
    1c 1cfresh adobe alpinelinux amazon amazonaws android ansible anthropic apache apple archlinux arxiv
    asp astral atlassian atol aws azure bitbucket bitrix24 caddyserver canonical cbr centos chocolatey
    cisco clickhouse cloudflare consultant crates cryptopro debian dell diadoc digitalocean djangoproject
    docker dot eff elastic example fedoraproject fortinet freebsd freedesktop garant gcr getcomposer ghcr
    git-scm github githubusercontent gitlab gmail gnu go golang google googleapis gosuslugi gov gradle
    grafana gstatic habr haproxy hashicorp helm hetzner hp huggingface iana ibm ietf infostart intel
    intuit irs java jenkins jetbrains jquery json-schema k8s kaspersky keycloak kernel kontur kubernetes
    launchpad lenovo letsencrypt mail mailgun man7 manned mariadb maven medium microsoft microsoftonline
    mikrotik min mongodb mozilla mysql nalog netgate nginx nodejs npmjs ntp nuget office office365 openai
    openssh openssl openvpn oracle outlook paypal percona php postfix postgrespro postgresql
    powershellgallery prometheus proxmox pypi pypa python quay rabbitmq reddit redhat redis rfc-editor
    rubygems rust-lang rutoken samba sbis sberbank schema sendgrid sentry serverfault slack socket
    sourceforge sqlite ss64 stackexchange stackoverflow stripe superuser suse synology telegram terraform
    traefik twilio ubuntu ui vb veeam visualstudio vk vmware w3 wikipedia windows wireguard wordpress
    airflow alfabank avito brew cdek certbot conda dadata datadoghq dropbox europa evotor facebook
    fastapi figma flathub gravatar heroku hmrc jsdelivr kafka linkedin mxtoolbox netlify notion okta ozon
    pythonhosted quickbooks react rspamd sage salesforce sap shopify snapcraft sonatype spamhaus sslmate
    ssllabs tailscale tbank tinkoff twitter unpkg vercel virustotal wildberries wireshark yookassa zoom
    archive cloudflare-dns remirepo rpmfusion xero ya yandex yarnpkg youtube zabbix
""")
#: Hosted services on which the leftmost names belong to a customer.
TENANT_DOMAINS = word_set("""
    amazonaws.com amocrm.ru atlassian.net auth0.com awsapps.com azure.com azure.net azurecr.io
    azurewebsites.net bamboohr.com bitrix24.com bitrix24.ru cloudfront.net dynamics.com force.com
    freshdesk.com grafana.net herokuapp.com jfrog.io kaiten.ru mongodb.net myshopify.com notion.site
    okta.com ondigitalocean.com onmicrosoft.com pagerduty.com salesforce.com sentry.io service-now.com
    sharepoint.com slack.com snowflakecomputing.com supabase.co visualstudio.com windows.net
    yandexcloud.net youtrack.cloud zendesk.com zoom.us
""")
#: First labels that a service or a project keeps for itself, not for a customer.
SERVICE_LABELS = word_set("""
    api app cdn code dev developer developers doc docs download downloads help hooks learn login man
    management manual marketplace packages pkg portal reference repo s3 status storage sts support www
""")
INTERNAL_SITES = word_set("confluence crm erp gitlab helpdesk intranet jira kb portal redmine wiki youtrack")
#: Suffixes under which projects publish their documentation.
DOCUMENTATION_DOMAINS = word_set("github.io gitlab.io readthedocs.io readthedocs.org sourceforge.io docs.rs")
INTERNAL_SUFFIXES = word_set(
    "local lan internal intra intranet corp home loc localdomain private priv lab ad int office"
)
#: Suffixes that make a bare name a domain. Others (py, sh, info, app) mostly end files and code.
DOMAIN_SUFFIXES = word_set(
    "com net org ru su рф io biz de uk eu fr nl kz by ua us co ca au ch at se fi cz es it"
)
#: What stands before `.local` or `.internal` in the name of a file, not of a machine.
FILE_STEMS = word_set(
    "env jail rc settings config docker-compose compose claude threading cluster docker user"
)

GENERIC_ACCOUNTS = word_set("""
    a account admin administrator all an anonymous ansible apache app application backup bob alice daemon
    database db default deploy docker ec2-user example false foo git gitlab-runner guest http is jenkins
    john login me mongodb my myuser mysql name nginx nobody node none not null oauth2 oracle password pi
    postgres public recipient redis required root runner sa self service shared some string system test the to
    token true ubuntu user user1 user2 username users usr1cv8 vagrant www www-data x-access-token you
    your zabbix администратор админ пользователь логин пароль
""")
GENERIC_HOSTS = word_set("""
    a address all an and any api app auto backend bastion cache client computer database db default
    destination domain example false for from frontend gateway host host1 host2 hostname http https in
    into ip is it key keys local localhost machine master myhost myserver name no node none not null of
    on only or origin pc primary prod production proxy remote replica server server1 server2 service
    source staging string target test that the this to true tunnel unix upstream via web with worker yes
    1c ad apache centos debian dhcp dns docker elasticsearch exchange ftp git gitlab grafana hyper-v iis
    imap jenkins kafka kubernetes ldap linux mariadb mikrotik mongo mongodb ms mssql mysql nfs nginx ntp
    openvpn oracle postfix postgres postgresql prometheus proxmox rabbitmq rdp rds redis samba smb smtp
    boot connection cron disk email hardware mobile port premises schedule session startup top
    bash cmd curl java node npm php pip powershell python systemd utf-8 adb
    sql ssh ubuntu vpn windows wireguard wsl wsus zabbix tsclient
""")
#: Parts of machine names, as in `srv-db01`.
ROLES = word_set("""
    ad api app backup bak bastion bkp buh build ca cache ci core db dc dev dns edge es esx esxi exch file
    fs fw git gw host hv jump k8s kafka kube lb ldap log mail master mon mq mx mysql nas nfs node ns pbx
    pc pg prd print prn prod proxy pve rds redis router rtr runner san server sql srv stage stg sw switch
    stor term ts uat vm vpn web wks worker ws
""")
#: Scopes of these dimensions, or with these values, describe technology and name nobody.
TECHNICAL_DIMENSIONS = word_set("env environment os lang language version tool tech stack platform db pg")
TECHNICAL_VALUES = GENERIC_HOSTS | word_set(
    "dev stage testing development main macos python internal work home"
)
#: Words that are not private when a number follows them, as in `base64` or `eth0`.
TECHNICAL_STEMS = word_set("""
    aarch aes alma alpine amd argon arm base bigint bond boto centos chacha cp crc curve cv debian dotnet
    ed el esxi eth ens enp ether example ext fedora file float gcc gpt http id imap int ipv iso item java
    jdk jinja jre key latin lib line llvm log lvm macos md mysql net netcoreapp nvme oauth
    openjdk oracle part pg php pkcs pop port postgres postgresql psycopg py python raid regsvr rfc rhel
    rocky rsa rundll sda sdb sha smb snmp sqlite sqlserver ssh ssl step system test tls tty tun ubuntu
    uint urllib usb user utf uuid v value vlan vmbr vol wg win windows wlan wpa x
""")
TECHNICAL_NUMBERS = word_set("16 32 64 86 128 256 264 365 384 386 512 686")
#: Common after a one-letter variable, as in `e.message`.
ATTRIBUTES = word_set("""
    address amount content created customer default headers length message method number object output
    parent product quantity request response result source status string target timestamp updated username
    values version
""")
FILE_ENDINGS = (".py", ".sh", ".md", ".js", ".ts", ".go", ".rs", ".db", "_id", "_at")
#: Products and devices whose names end in a number.
NUMBERED_PRODUCTS = re.compile(
    r"(?i)db2|office365|web[23]|(?:sql|ws|es|server|exch)-?(?:20\d\d|[56])|(?:node|pg|mysql|redis|esxi|pve)-?(?:[5-9]|[12]\d)"
)
