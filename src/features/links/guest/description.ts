import type { GuestLink } from '../contract/links.ts';

/** The link's description for programs, which never see the page's notice. */
export function describedForPrograms({ description, askEachRun }: GuestLink): string {
  const notice = "The link's owner reads each input and must approve each run, so a run may wait for them.";
  return [description, askEachRun && notice].filter(Boolean).join('\n\n');
}
