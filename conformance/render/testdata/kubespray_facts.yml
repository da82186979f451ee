# What a run would have gathered or set before it comes to the templates.
ansible_architecture: x86_64
ansible_system: Linux
ansible_os_family: Debian
ansible_distribution: Ubuntu
ansible_distribution_version: "24.04"
ansible_distribution_major_version: "24"
ansible_distribution_release: noble
ansible_hostname: h1
ansible_default_ipv4: {address: 192.0.2.10}
main_ip: 192.0.2.10
main_ips: [192.0.2.10]
main_access_ip: 192.0.2.10
main_access_ips: [192.0.2.10]
kube_encrypt_token: fixed-so-that-no-lookup-writes-one
