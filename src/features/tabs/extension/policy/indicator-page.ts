interface Settings {
  tag: string;
  stopBinding: string;
  idleMilliseconds: number;
}

export interface DrawnIndicator {
  show(texts: { language: string; title: string; summary: string; stop: string }): void;
  stepAside(isAside: boolean): void;
  remove(): void;
}

/** Sent to the page as source text, to run in a world of its own. It can use nothing outside itself. */
export function drawIndicator({ tag, stopBinding, idleMilliseconds }: Settings): DrawnIndicator {
  const RESTORES_PER_SECOND = 10;
  // A constructed sheet passes any content security policy, and `!important` on the host beats the page's own.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host { all: initial !important; position: fixed !important; inset: 0 !important; display: block !important;
      z-index: 2147483647 !important; pointer-events: none !important; }
    :host::backdrop { display: none !important; }
    .frame { position: absolute; inset: 0; display: flex; align-items: end; justify-content: end; padding: 16px;
      direction: ltr;
      box-shadow: inset 0 0 0 3px #4650d6; font: 14px/1.4 system-ui, sans-serif; }
    .frame[hidden] { display: none; }
    .label { display: flex; gap: 10px; align-items: center; min-width: 0; padding: 6px; padding-inline-start: 16px;
      border: 1px solid #fff6; border-radius: 24px; background: #1a1b20; color: #fff; box-shadow: 0 4px 16px #0005; }
    strong, bdi { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
    bdi { flex-shrink: 100; color: #c9cbd6; }
    bdi:empty { display: none; }
    button { flex: none; padding: 6px 16px; border: 0; border-radius: 18px; background: #b3261e; color: #fff;
      font: inherit; font-weight: 600; cursor: pointer; pointer-events: auto; }`);

  function add(parent: ParentNode, name: string, className = ''): HTMLElement {
    return parent.appendChild(Object.assign(document.createElement(name), { className }));
  }
  const host = document.createElement(tag);
  const root = host.attachShadow({ mode: 'closed' });
  root.adoptedStyleSheets = [sheet];
  const frame = add(root, 'div', 'frame');
  const label = Object.assign(add(frame, 'div', 'label'), { role: 'status' });
  const title = Object.assign(add(label, 'strong'), { dir: 'auto' });
  const summary = add(label, 'bdi');
  // In the corner, so that it stays put as the texts change. Out of the tab order, or the agent's own Tab and
  // Enter would end its loan.
  const stop = Object.assign(add(label, 'button'), { tabIndex: -1 });
  stop.addEventListener('click', (event) => {
    event.stopPropagation();
    if (event.isTrusted) Reflect.get(globalThis, stopBinding)('');
  });

  let idle: ReturnType<typeof setTimeout> | undefined;
  let restoring: ReturnType<typeof setInterval> | undefined;
  let asides = 0;

  /** In the top layer, above whatever the page stacks. */
  function place(): void {
    if (host.matches(':popover-open') || !document.documentElement) return;
    host.popover = 'manual';
    document.documentElement.append(host);
    host.showPopover();
  }

  function remove(): void {
    clearTimeout(idle);
    clearInterval(restoring);
    restoring = undefined;
    host.remove();
  }

  return {
    show(texts) {
      label.lang = texts.language;
      if (title.textContent !== texts.title) title.textContent = texts.title;
      if (summary.textContent !== texts.summary) summary.textContent = texts.summary;
      if (stop.textContent !== texts.stop) stop.textContent = texts.stop;
      place();
      restoring ??= setInterval(place, 1000 / RESTORES_PER_SECOND);
      clearTimeout(idle);
      idle = setTimeout(remove, idleMilliseconds);
    },
    stepAside(isAside) {
      asides = Math.max(0, asides + (isAside ? 1 : -1));
      frame.hidden = asides > 0;
    },
    remove,
  };
}
