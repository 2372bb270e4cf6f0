datadir = get_option('datadir')
# Debian's zsh looks in site-functions only under /usr/local.
is_debian = get_option('prefix') == '/usr' and import('fs').exists('/etc/debian_version')

install_data('ftctl.bash', rename: 'ftctl', install_dir: datadir / 'bash-completion/completions')
install_data('_ftctl', install_dir: datadir / 'zsh' / (is_debian ? 'vendor-completions' : 'site-functions'))
install_data('ftctl.fish', install_dir: datadir / 'fish/vendor_completions.d')
