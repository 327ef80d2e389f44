import { h } from 'preact';
import type { PlugIn } from '../../../ui/console/plug-ins.tsx';
import type { GuestReach } from '../../servers/contract/confinement.ts';

export default {
  identifiers: ['fingerprint', 'confirm'],
  slots: {
    signedRequest: {
      order: 10,
      when: ({ approval }) => approval.kind === 'share',
      async load() {
        const { ReachSentence } = await import('../../servers/console/confinement/guest-reach.tsx');
        return ({ effect }) => h(ReachSentence, { reach: effect as GuestReach | undefined });
      },
    },
  },
} satisfies PlugIn;
