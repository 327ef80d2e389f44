import type { EntriesView, PlugIn } from '../../../ui/console/plug-ins.tsx';
import type { AllowanceChange, ConfinementHold } from '../contract/confinement.ts';
import type { servers } from '../contract/routes.ts';
import { t } from './confinement/text.ts';

type Worded = (typeof servers)['allow' | 'connect']['sentence'] | 'server.allowed' | 'server.restricted';

const views = () => import('./confinement/change-entries.tsx');
const recorded: EntriesView = { takes: ['change'], load: async () => (await views()).RecordedAllowances };

export default {
  identifiers: ['fingerprint'],
  entriesViews: {
    'sign.servers.allow': {
      takes: ['add', 'remove', 'network', 'unconfined'] satisfies (keyof AllowanceChange)[],
      load: async () => (await views()).AllowanceEntries,
    },
    'sign.servers.connect': { takes: ['allow'], load: async () => (await views()).FirstAllowances },
    'server.allowed': recorded,
    'server.restricted': recorded,
  } satisfies Record<Worded, EntriesView>,
  explain({ code, details }) {
    const reason = details.data?.reason as ConfinementHold['reason'] | undefined;
    return code === 'not_shareable' && reason ? t(`hold.${reason}`) : undefined;
  },
} satisfies PlugIn;
