import type { PlugIn, Slots } from '../../../ui/console/plug-ins.tsx';

const isShare = ({ approval }: Slots['request']): boolean => approval.kind === 'share';
const madeLink = (props: Slots['request']): boolean => isShare(props) && props.approval.outcome !== undefined;
const request = () => import('./share/request.tsx');

export default {
  pages: [
    { id: 'tools', order: 20, load: async () => (await import('./tools/page.tsx')).ToolsPage },
    { id: 'links', order: 30, load: async () => (await import('./links/page.tsx')).LinksPage },
    { id: 'activity', order: 80, load: async () => (await import('./activity/page.tsx')).ActivityPage },
  ],
  slots: {
    settings: { order: 40, load: async () => (await import('./ceilings.tsx')).CeilingSettings },
    overview: { order: 10, load: async () => (await import('./overview.tsx')).ShareFromOverview },
    request: { order: 10, when: isShare, load: async () => (await request()).RequestedReach },
    requestLinks: { order: 10, when: madeLink, load: async () => (await request()).OpenLink },
    approved: { order: 10, when: madeLink, load: async () => (await request()).ApprovedLink },
  },
} satisfies PlugIn;
