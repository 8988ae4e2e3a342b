"""Words of technical and office work that a spelling dictionary lacks or takes for names."""

from yamem.sanitizer import public
from yamem.sanitizer.public import word_set

#: Clipped words, from which tools and options are named: `pgbench`, `sshfs`, `logrotate`.
JARGON = word_set("""
    addr adm admin agent alloc api app arch arg args async attr auth auto backup bin bit blk bool boot bot buf
    build byte cache calc cert cfg char check cli client cloud cmd code conf config conn copy cpu cron ctl
    daemon data db deb del desktop dev diff dir disk dist dns doc dump edit env err eth exec ext file fmt fs
    ftp func gen git grep group gui hash host html http id img info init io ip js json key kube ldap len lib
    link lint list load lock log login ls mail map max mem meta min mk mod mon mount msg name net node num
    open opt os pack param pass patch path pdf perf pg php pid pkg plugin proc prod prof proxy pwd py repo req
    rm root rpm run scan script server set setup sh shell snap sock spec sql src srv ssh ssl stat std str sub
    sum svc sync sys tab tcp temp term test text time tls tmp tool top tty type udp url usb user usr util var
    virt vm vol vpn web win work xml zip
""")
_SYSTEMS = word_set("""
    aix almalinux alpine android apparmor astra bookworm bsd bullseye busybox catalina chromeos coreos cygwin
    darwin fedora freebsd gentoo gnome imac ios ipad ipados iphone jammy junos kali kde mac macbook manjaro
    monterey msys netbsd nixos openbsd opensuse openwrt opnsense pfsense posix raspbian routeros selinux
    sequoia solaris sonoma trixie truenas unraid vcenter ventura virtualbox vsphere wayland xcode xen xfce
    xorg
""")
TOOLS = word_set("""
    acme acrobat acronis adyen airbyte akamai alembic alertmanager amex ammyy amocrm angular anyconnect
    anydesk argo argocd asana asterisk atera autocad autodiscover autopilot autotask avalara awk babel
    backblaze bacs bacula bareos barracuda bazel bitdefender bitlocker bitrix bitwarden bluebeam borg
    borgmatic brightpay btrfs bzip caddy calico cassandra celery ceph chatgpt chmod chown chrome chromium
    chrony chroot citrix clamav claude clojure clonezilla cmake cobol codex comcast concur confluence
    connectwise consul containerd copilot corosync coupa cpanel crowdstrike cypress databricks datadog datto
    dbeaver dbt deno dependabot dext dism django dnsmasq dockerfile dockerhub docusign dotnet dovecot drupal
    duckduckgo easyrsa emacs entra erlang eset eslint etcd excel exim expensify fastcgi fastlane fastly ffmpeg
    ffprobe filebeat filezilla firebase firefox firewalld flask flatpak fluentd flyway forticlient fortran
    foxit freeagent freepbx freshbooks freshdesk fsck fstab gatsby gcloud gemini ghostscript gitea gitleaks
    globalprotect glpi gocardless godaddy gparted gpresult gpupdate graphql graylog grpc gunicorn gusto gzip
    hadoop haskell headscale homebrew htop hubdoc hubspot hugo hyperv icacls imagemagick influxdb inkscape
    innodb intacct intellij intrastat intune iperf ipsec iptables istio jamf javascript jekyll jest jira
    joomla journalctl journald julia jupyter kaseya keepalived keepass kerberos kerio kibana klarna kotlin
    kubectl kubelet kustomize laravel lastpass librenms libreoffice libvirt linode liquibase logstash loki lua
    macrium mailchimp makefile malwarebytes markdown mastercard matlab matplotlib mattermost maven mdadm
    mdaemon memcached mercurial metabase mimecast minikube minio monzo mosquitto mstsc munin myob mypy nagios
    namecheap nano ncdu neovim netbox netcat netplan netsh netsuite nextcloud nftables ninjaone nmap nmcli
    nslookup ntdsutil numpy nuxt odoo okta ollama onedrive onenote openconnect openldap openreach opensearch
    openshift openstack ovh pandas pandoc pascal patroni payhawk peppol perl pgadmin pgbouncer photoshop
    playwright pleo plesk pnpm podman portainer powerpoint prisma procmon promtail proofpoint prtg psexec
    pulumi pycharm pydantic pytest pytorch qemu quarkus qwinsta radmin ragent rclone redmine redux regedit
    restic revit revolut rmngr robocopy roundcube rphost rspec rsync rsyslog ruby rufus rustdesk rwinsta scala
    schtasks scipy scp sed selenium semgrep sepa servicenow sftp sharepoint sinatra skype smartctl snowflake
    snyk solarwinds solidworks solr sonarqube splunk sqlalchemy sqlcmd srvr starling starlink strace
    strongswan sudo sudoers sumup supabase svelte symfony syncthing sysctl sysinternals syslog systemctl
    tableau tailwind tcpdump teamcity teamviewer tensorflow tesseract thunderbird tipalti tmux tomcat
    traceroute travis trello trivy typescript ufw uname uvicorn uwsgi valgrind vaultwarden ventoy vercel
    verizon viber vim visio vite vodafone vscode vue vultr wasabi wazuh wbadmin webex webpack webroot wget
    whatsapp whoami whois winbox winget winrar winrm winscp wireshark wmic workday worldpay xargs xcopy xrdp
    xtrabackup yaml youtrack zendesk zerotier zfs zimbra zoho zookeeper zsh zstd
""")
_MAKERS = word_set("""
    acer amd apc aruba asus avaya axis brother canon dahua dlink draytek dymo eaton ecosys epson fortigate
    fujitsu grandstream hikvision honeywell hpe huawei idrac ilo ingenico jabra juniper keenetic kingston
    konica kyocera lanier laserjet latitude lexmark logitech meraki minolta netapp netgear nvidia oki optiplex
    panasonic pantum polycom poweredge proliant qnap radeon realtek ricoh ryzen samsung sandisk seagate
    siemens snom sonicwall sony sophos supermicro thinkpad toshiba ubiquiti unifi verifone watchguard xeon
    xerox xiaomi yealink yubikey zebra zyxel
""")
_TERMS = word_set("""
    allowlist alt ansi apr april ascii aug august bios bluetooth boolean changelog checkbox checksum chinese
    christmas cidr cmdlet codec cors csrf ctrl cyrillic dataset datastore dec december dedup devops dhcp dkim
    dmarc docx downtime dropdown easter ebitda email endpoint english enum errno esc ethernet failover
    fallback favicon feb february fifo filename filesystem fqdn french fri friday frontend fullchain gaap
    german gpio hdmi helpdesk hostname hotfix hresult https iban icmp ieee ifrs imei inbox inetpub inode
    internet intranet ipmi iscsi jan january japanese jpeg jul july jun june keepalive kwargs latin ledger
    lifecycle lifo localhost loopback luks mar march may metadata middleware mon monday mpeg mqtt mutex
    namespace nat netlogon nov november ntfs ntlm nvme oauth oct october offboarding offline oidc onboarding
    online passphrase passwd paye payslip poe pptx privkey raid readme regex regexp rollback rollout rtsp
    runbook runtime russian saas saml sat sata saturday scsi sdk sep sept september smtp snapshot snmp spanish
    sqlstate ssid stderr stdin stdout subnet sumif sumifs sun sunday sysadmin sysvol thu thursday timestamp
    timezone todo toml tooltip totp traceback tue tuesday uefi uname unicode uptime username uuid vhdx vlan
    vlookup vmdk voip webhook webp wed wednesday whitelist wifi wiki wlan workaround workflow xlookup xlsx
""")
#: In the form that a dictionary lists. The inflections are found from it.
_RUSSIAN = word_set("""
    авито админ аспро астра астрал атол билайн битрикс бухгалтерия бэкап вайбер вайлдберриз ватсап винда
    виндовс випнет виртуалка втб гис гитлаб госуслуга гугл диадок директбанк докер допсоглашение егаис егрип
    егрюл енп енс ефс зуп интернет инфостарт ифнс касперский ккт консультант контур конфиг конфигуратор крипто
    криптопро кудир линукс логин мегафон меркурий микротик минфин мойсклад мрот мсфо мтс мчд ндфл нода огрн
    огрнип озон окато оквэд окпо октмо осно офд пфр раннер роскомнадзор росреестр россия росстат ростелеком
    рсв рутокен рф сббол сбер сбербанк сбис сдэк селектел сервак скуд снилс соцфонд субд сфр такском телеграм
    терминалка терминальник тинькофф тмц убунта убунту укэп упд усн учетка учётка фнс фсбу фсс фстэк цод штрих
    эвотор эдо эквайринг эксель экстерн эльба эцп юкасса яндекс
""")
PRODUCTS = _SYSTEMS | TOOLS | _MAKERS
TECHNICAL = (
    JARGON | PRODUCTS | _TERMS | _RUSSIAN
    | public.PUBLIC_SITES | public.TECHNICAL_STEMS | public.GENERIC_HOSTS | public.ROLES
)  # fmt: skip
#: The first words of folders, and of the sections, reports and buttons of programs.
LABELS = word_set("""
    access default general home input monitor output power private program reboot restart scanner site
    software success администратор акт анализ архив база баланс банк ввод ведомость вид выгрузка выписка
    главное далее данные диспетчер договор документ доступ журнал загрузка заказ закупка запись зарплата знак
    имя итоги кадры карточка касса книга контрагент корзина корректировка лицо мой накладная налог налоговый
    настройка номенклатура обмен обработка общие общий оплата основные отгрузка отдел отправка отчет панель
    папка параметры печать план планировщик платеж покупка пользователь помощник почта право прайс проверка
    проводка проводник продажа просмотр прочие пуск рабочий раздел расход расчет регистр редактор реестр
    реквизит розница сверка свойства сервер сервис сертификат сеть система склад служба сотрудник справка
    справочник старый строка счет тест товар управление установка устройство учет файл физический фото центр
    честный
""")
#: Words that end a company's name, and hardly anything else.
TRADES = word_set("""
    accountants agriculture architects associates autos aviation bakery brewery brothers caterers catering
    chambers chemicals cleaners clinic college construction consulting contractors couriers dairies dairy
    decorators dental dentistry distillery distributors estates fabrication farms florists foods footwear
    freight furniture grocers haulage healthcare holdings hospital hotel hotels importers industries interiors
    joinery landscapes landscaping lettings logistics machinery manufacturing metals mills motors nurseries
    opticians orchards outfitters pharma pharmacy physiotherapy plastics plumbing publishing realty
    recruitment removals restaurants roofing scaffolding solicitors sons surveyors textiles timber trading
    ventures veterinary vets wholesale
""")
#: These also end the names of programs and of their parts: `Developer Tools`, `Security Group`.
WIDER_TRADES = word_set("""
    academy agency bank builders cafe capital care council electrical energy engineering finance foundation
    garage group health homes insurance labs law legal marine media medical mutual packaging partners practice
    print properties retail school services shipping solutions steel studio studios supplies supply surgery
    systems technologies tools transport travel trust university
""")
#: After a made-up word, these show a program and not a company: `Zorbix Manager`.
PRODUCT_WORDS = word_set("""
    browser center centre community connect connector console designer driver edition editor engine enterprise
    error exception explorer express format framework library manager monitor office player plus premium pro
    professional protocol reader security standard suite toolkit update utility viewer wizard
""")
