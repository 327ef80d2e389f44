// npm runs this before it packs the checkout or installs it from git.
import { build, installPackages } from './setup/checkout.js';
import { fail } from './setup/run.js';

const { npm_config_global, npm_config_install_links, _PACOTE_NO_PREPARE_: gitSource } = process.env;
// Without the flag, npm links the install to a temporary clone, deletes that, and fails with "spawn sh ENOENT".
if (gitSource && npm_config_global === 'true' && npm_config_install_links !== 'true') {
  fail('To install from git with "npm install --global", add "--install-links".');
}

installPackages();
build();
