// One part of the tests' set-up, as a program, so that the parts can run side by side.
import { prepareCheckout } from './checkout.js';
import { installLaterHermes } from './later-hermes.js';
import { installNode22 } from './node22.js';
import { installPython } from './python.js';
import { installSystemPackages } from './system.js';

const steps = {
  system: installSystemPackages,
  checkout: prepareCheckout,
  python: () => installPython('python', 'test/requirements.txt'),
  hermes: () => installPython('hermes', 'test/hermes-requirements.txt'),
  'later-hermes': installLaterHermes,
  jupyter: () => installPython('jupyter', 'test/jupyter-requirements.txt'),
  servers() {
    installPython('servers', 'src/features/servers/test/confinement/requirements.txt');
    installPython('sqlite-server', 'src/features/servers/test/confinement/sqlite-requirements.txt');
  },
  node22: installNode22,
};

steps[process.argv[2]]();
