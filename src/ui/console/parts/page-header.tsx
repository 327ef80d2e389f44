import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useId, useLayoutEffect, useRef } from 'preact/hooks';
import { pageTitle } from '../tab-title.ts';

interface HeaderProps {
  title: string;
  description?: ComponentChildren;
  /** Buttons, shown opposite the title. */
  children?: ComponentChildren;
}

/** A page's heading. It names the browser tab and takes the focus, as a page load would. */
export function PageHeader({
  title,
  description,
  back,
  children,
}: HeaderProps & { back?: { href: string; label: string } }): JSX.Element {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    pageTitle.value = title;
  }, [title]);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    heading.current?.focus({ preventScroll: true });
  }, []);
  return (
    <div class="page-header">
      <div>
        {back && (
          <a class="back" href={back.href}>
            {back.label}
          </a>
        )}
        <h1 ref={heading} tabIndex={-1}>
          <bdi>{title}</bdi>
        </h1>
        {description && <p class="muted">{description}</p>}
      </div>
      {children && <div class="row">{children}</div>}
    </div>
  );
}

/** A titled card within a page. */
export function Section({ title, description, children }: HeaderProps): JSX.Element {
  const titleId = useId();
  return (
    <section class="card stack" aria-labelledby={titleId}>
      <div class="section-header">
        <h2 id={titleId}>{title}</h2>
        {description && <p class="muted">{description}</p>}
      </div>
      {children}
    </section>
  );
}
