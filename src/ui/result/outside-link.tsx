import type { ComponentChildren, JSX } from 'preact';

/** The only addresses that a result may link to. */
export const outsideAddress = /^(https?:\/\/|mailto:)\S+$/i;
export const outsideAttributes = { target: '_blank', rel: 'noopener noreferrer' };

/** Any other address leaves its content as plain text. */
export function OutsideLink({ href, children }: { href: string; children: ComponentChildren }): JSX.Element {
  if (!outsideAddress.test(href)) return <>{children}</>;
  return (
    <a href={href} {...outsideAttributes}>
      {children}
    </a>
  );
}
