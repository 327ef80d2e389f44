import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Revealed } from '../../../../ui/console/parts/revealed.tsx';
import { Steps } from '../../console/rules/confirmation.tsx';
import { Problem, useAttempt } from '../../console/rules/controls.tsx';
import { type Answer, type Question, tellWorker } from '../policy/requests.ts';
import { followed, noticeText, ruleText, t } from './page.ts';

/** A click that was meant for whatever stood there before must not count as a yes. */
const SETTLE_MILLISECONDS = 500;

const questions = followed<Question[]>('questions');

export function Questions(): JSX.Element {
  return (
    <>
      {questions.value?.map((question, position) => (
        <QuestionCard key={`${question.id} ${position}`} question={question} />
      ))}
    </>
  );
}

function QuestionCard({ question }: { question: Question }): JSX.Element {
  const { attempt, problem } = useAttempt();
  const [isSettled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, []);
  const button = (answer: Answer, label: string): JSX.Element => (
    <button
      type="button"
      class={answer === 'allow' ? 'primary' : undefined}
      disabled={answer !== 'decline' && !isSettled}
      onClick={() => attempt(tellWorker({ type: 'answer', id: question.id, answer }))}
    >
      {label}
    </button>
  );
  return (
    <article class="card stack question">
      <h2>{noticeText(`ask.${question.kind}`, { agent: 'agent' in question ? question.agent.name : '' })}</h2>
      {question.kind === 'loosening' && (
        <>
          <Steps t={ruleText} steps={question.steps} />
          <p class="muted">{t('loosening.hint')}</p>
        </>
      )}
      {question.kind === 'site' && (
        <code class="command" dir="ltr">
          {question.site}
        </code>
      )}
      {question.kind === 'site' && question.summary && (
        <p>
          <span class="muted aside">{t('summary')}</span>
          <Revealed text={question.summary} />
        </p>
      )}
      <div class="row">
        {button('decline', t('decline'))}
        {button('allow', question.kind === 'site' ? t('allow.tab') : ruleText('allow'))}
        {question.kind === 'site' && button('session', ruleText('span.session'))}
        {question.kind === 'site' && button('always', ruleText('span.always'))}
      </div>
      <Problem t={ruleText} problem={problem} />
    </article>
  );
}
