import type { Diagnosis } from '../../schema/diagnosis.ts';
import type { Order } from '../../schema/order.ts';
import type { OrderContext } from '../execution.ts';
import { examineInstallation } from './installation.ts';
import { tryProjectCommands } from './project-commands.ts';
import { trySandboxes } from './sandboxes.ts';

/** Tries the runner as an order finds it. Calls no model. */
export async function diagnose(doctor: NonNullable<Order['doctor']>, context: OrderContext): Promise<Diagnosis[]> {
  const { order, dirs, deadline } = context;
  const usesClaude = doctor.engines.includes('claude');
  return [
    ...(await examineInstallation(doctor, dirs)),
    ...(await trySandboxes({ sandbox: order.sandbox, usesClaude }, dirs, deadline)),
    ...(await tryProjectCommands(context, usesClaude)),
  ];
}
