import type { JSX } from 'preact';
import { route } from '../../../../ui/console/route.ts';
import { ToolCatalog } from './catalog.tsx';
import { ReviewPage } from './review.tsx';
import { ShareOptionsPage } from './share-options.tsx';
import './tools.css';

export function ToolsPage(): JSX.Element {
  const [view, toolId] = route.value.path;
  if (view === 'share' && toolId) return <ShareOptionsPage key={toolId} toolId={toolId} />;
  return view === 'review' ? <ReviewPage /> : <ToolCatalog />;
}
