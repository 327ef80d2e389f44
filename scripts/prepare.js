// npm runs this before it packs the checkout or installs it from git.
import { build, installPackages } from './setup/checkout.js';

installPackages();
build();
