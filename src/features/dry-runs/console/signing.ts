import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default { identifiers: ['dryRun', 'version'], inTitle: ['lent'] } satisfies PlugIn;
