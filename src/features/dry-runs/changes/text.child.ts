import { answerCalls } from '../../../platform/system/thread.ts';
import { type TextJobs, textJobs } from './text-jobs.ts';

answerCalls(([name, ...given]: [keyof TextJobs, ...unknown[]]) => Reflect.apply(textJobs[name], undefined, given));
