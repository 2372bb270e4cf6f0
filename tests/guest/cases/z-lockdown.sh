# Lockdown cannot be lifted, so this case's name puts it last.
mount -t securityfs none /sys/kernel/security
echo integrity >/sys/kernel/security/lockdown
run ftctl trace -f json k:ksys_lseek -- "$PROGRAMS/workload" seek 2
same "$(events .fields.offset)" '1 2'

echo confidentiality >/sys/kernel/security/lockdown
refuses 'locked down' ftctl trace k:ksys_lseek
refuses 'locked down' ftctl probe add k:ksys_lseek
exits 1 ftctl doctor
has out '^NO +lockdown'
same "$(ls "$TRACING/instances")" ''
