/** @jsxImportSource react */
import { host, PALETTE_AREA, PANES_AREA, ROUTES_AREA } from '@hermes/plugin-sdk';
import type { DesktopPart } from '../../../ui/desktop/app.ts';
import { Pane, t } from './pane.tsx';

/** Sharelet's pane, which is also a page that the palette opens. */
export default {
  register(ctx, parts) {
    const render = () => <Pane parts={parts} />;
    ctx.register({
      id: 'pane',
      area: PANES_AREA,
      title: 'Sharelet',
      data: { placement: 'right', width: '300px' },
      render,
    });
    ctx.register({ id: 'page', area: ROUTES_AREA, data: { path: '/sharelet' }, render });
    ctx.register({
      id: 'show',
      area: PALETTE_AREA,
      data: { id: 'sharelet.show', label: t('palette'), keywords: ['sharelet'], run: () => host.navigate('/sharelet') },
    });
  },
} satisfies DesktopPart;
