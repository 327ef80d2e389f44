import { workerData } from 'node:worker_threads';
import Database from 'better-sqlite3';
import { answerCalls } from '../system/thread.ts';
import { configure, statementRunner } from './connection.ts';

const db = new Database(workerData, { fileMustExist: true });
configure(db);
answerCalls(db.transaction(statementRunner(db)).immediate);
