import pLimit from 'p-limit';
import { loadMessages } from './messages.ts';
import type { Questions } from './questions.ts';
import type { Question } from './requests.ts';
import { Stored } from './stored.ts';

const WINDOW = { url: 'options/questions.html', type: 'popup', width: 480, height: 560 } as const;

/**
 * Puts the open questions before the owner: in a window of the extension's own, with a notification that leads to
 * it. Nothing is asked inside a web page, where the page or the agent could answer.
 */
export function showQuestions(questions: Questions, ready: Promise<unknown>): void {
  const shown = new Stored<number | null>('session', 'questionWindow', null);
  const inTurn = pLimit(1);
  const inOrder = (work: () => Promise<unknown>): Promise<unknown> =>
    inTurn(() => Promise.all([ready, shown.ready]).then(work));

  async function open(focused: boolean): Promise<void> {
    if (questions.list().length === 0) return;
    if (shown.value === null) await shown.set((await chrome.windows.create({ ...WINDOW, focused }))?.id ?? null);
    else await chrome.windows.update(shown.value, focused ? { focused } : { drawAttention: true });
  }

  async function closeIfEmpty(): Promise<void> {
    const windowId = shown.value;
    if (windowId === null || questions.list().length > 0) return;
    await shown.set(null);
    await chrome.windows.remove(windowId);
  }

  questions.onAsked((question) => {
    // Only the owner's own request takes the focus. An agent's could swallow what they are typing.
    void inOrder(() => open(question.kind === 'loosening'));
    void inOrder(() => notify(question));
  });
  questions.onEnded(({ id }) => {
    void inOrder(() => chrome.notifications.clear(id));
    void inOrder(closeIfEmpty);
  });
  chrome.notifications.onClicked.addListener(() => inOrder(() => open(true)));
  chrome.windows.onRemoved.addListener((windowId) =>
    inOrder(async () => {
      if (windowId !== shown.value) return;
      const declining = questions.list().map(({ id }) => questions.end(id, 'decline'));
      await Promise.all([shown.set(null), ...declining]);
    }),
  );
}

async function notify(question: Question): Promise<void> {
  const { t } = await loadMessages();
  await chrome.notifications.create(question.id, {
    type: 'basic',
    iconUrl: chrome.runtime.getURL('icons/128.png'),
    title: t(`ask.${question.kind}`, { agent: 'agent' in question ? question.agent.name : '' }),
    message: [question.kind === 'site' && question.site, t('ask.open')].filter(Boolean).join('\n'),
    requireInteraction: true,
  });
}
