import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import type { Exchange } from '../../src/local/state/state.ts';

// Read as a file: importing the package would load every edition of the API.
const description = JSON.parse(
  readFileSync(new URL('node_modules/@octokit/openapi/generated/api.github.com.json', import.meta.url), 'utf8'),
  withNullAsType,
);

// A mistake in the description: an installation's account is a user or an enterprise, never both.
description.components.schemas.installation.properties.account = { $ref: '#/components/schemas/simple-user' };

const ajv = new Ajv({ strict: false, validateSchema: false, logger: false, inlineRefs: false });
addFormats(ajv);
// GitHub's own address for a bot has brackets, which the standard format forbids.
ajv.addFormat('email', /^[^\s@]+@[^\s@]+$/);
ajv.addSchema(description, 'github');

/** Any operation can answer these, though few list them. */
const UNIVERSAL_STATUSES = [301, 304, 307, 401, 403, 404, 429, 502];

/** Turns OpenAPI 3.0's `nullable` into JSON Schema. */
function withNullAsType(_, value) {
  if (typeof value?.nullable !== 'boolean') return value;
  const { nullable, ...schema } = value;
  return nullable ? { anyOf: [schema, { type: 'null' }] } : schema;
}

const resolved = (node) =>
  node?.$ref
    ? resolved(
        node.$ref
          .split('/')
          .slice(1)
          .reduce((parent, key) => parent[key], description),
      )
    : node;

const validators = new Map();

function mismatches(what, schema, value) {
  if (!validators.has(schema)) {
    validators.set(schema, ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"$ref":"#', '"$ref":"github#'))));
  }
  const validate = validators.get(schema);
  return validate(value) ? [] : [ajv.errorsText(validate.errors, { dataVar: what })];
}

const jsonSchemaOf = (message) => resolved(message)?.content?.['application/json']?.schema;

function alternativesOf(reference) {
  const schema = resolved(reference);
  const nested = [schema.oneOf, schema.anyOf, schema.allOf].flatMap((list) => list ?? []);
  return [schema, ...nested.flatMap(alternativesOf)];
}

/** GitHub ignores a misspelt field, and so do its schemas. */
function undeclared(path, schemas, value) {
  if (typeof value !== 'object' || value === null) return [];
  const alternatives = schemas.flatMap(alternativesOf);
  if (Array.isArray(value)) {
    const items = alternatives.flatMap((schema) => schema.items ?? []);
    return value.flatMap((item, index) => undeclared(`${path}/${index}`, items, item));
  }
  const isFreeForm = alternatives.some((it) => it.additionalProperties) || !alternatives.some((it) => it.properties);
  return Object.entries(value).flatMap(([name, field]) => {
    const declared = alternatives.flatMap((schema) => schema.properties?.[name] ?? []);
    if (declared.length > 0) return undeclared(`${path}/${name}`, declared, field);
    return isFreeForm ? [] : [`${path}/${name} is not declared`];
  });
}

function queryProblems(operation, url) {
  const parameters = (operation.parameters ?? []).map(resolved).filter((parameter) => parameter.in === 'query');
  return [...new URL(url).searchParams].flatMap(([name, text]) => {
    const schema = parameters.find((parameter) => parameter.name === name)?.schema;
    if (!schema) return [`query/${name} is not declared`];
    // GitHub's search syntax, such as >=2027-01-01, is described as a plain date.
    if (name === 'created') return [];
    const typed = { integer: Number(text), boolean: { true: true, false: false }[text] };
    return mismatches(`query/${name}`, schema, typed[schema.type] ?? text);
  });
}

function requestProblems(operation, { request }: Exchange) {
  const schema = jsonSchemaOf(operation.requestBody);
  if (request === undefined) return operation.requestBody?.required ? ['the request has no body'] : [];
  if (!schema) return Object.keys(request).map((name) => `request/${name} is not declared`);
  return [...mismatches('request', schema, request), ...undeclared('request', [schema], request)];
}

function replyProblems(operation, { status, reply }: Exchange) {
  const response = operation.responses[status];
  if (!response) return UNIVERSAL_STATUSES.includes(status) ? [] : [`status ${status} is not declared`];
  const schema = jsonSchemaOf(response);
  return schema && reply !== undefined ? mismatches('reply', schema, reply) : [];
}

function restProblems(exchange: Exchange) {
  const [method, path] = exchange.route.split(' ');
  const operation = description.paths[path]?.[method.toLowerCase()];
  if (!operation) return ['no such operation'];
  return [
    ...queryProblems(operation, exchange.url),
    ...requestProblems(operation, exchange),
    ...replyProblems(operation, exchange),
  ];
}

function webhookProblems({ route, request }: Exchange) {
  const webhook = description['x-webhooks'][route.replaceAll(/[._]/g, '-')]?.post;
  return webhook ? mismatches('payload', jsonSchemaOf(webhook.requestBody), request) : ['no such webhook'];
}

/** Where an exchange departs from GitHub's OpenAPI description, which covers neither git nor GraphQL. */
export function problemsWith(exchange: Exchange): string[] {
  if (exchange.kind === 'git' || exchange.route === 'POST /graphql') return [];
  const problems = exchange.kind === 'rest' ? restProblems(exchange) : webhookProblems(exchange);
  return problems.map((problem) => `${exchange.route}: ${problem}`);
}

/** Records a stand-in's traffic from now on. `problems()` validates it, and names each problem once. */
export function audit(standIn) {
  const exchanges: Exchange[] = [];
  standIn.onExchange((exchange) => exchanges.push(exchange));
  return { exchanges, problems: () => [...new Set(exchanges.flatMap(problemsWith))] };
}
