// Fills in a Create form as the OpenShift console builds it, and prints what it would submit.
//
//   node form.js LIBRARY <<<'{"schema": ..., "sample": ..., "inputs": [SPEC...]}'
//
// Each input is a part of a spec, which is typed into a fresh form field by field.
const fs = require('fs');
const React = require('react');
const { act, create } = require('react-test-renderer');

const { default: Form, utils } = require(process.argv[2]);
const { SchemaField } = utils.getDefaultRegistry().fields;

function submitted(schema, sample, input) {
  const fields = new Map();
  const lists = new Map();
  const props = {
    schema,
    formData: sample,
    noValidate: true,
    fields: {
      SchemaField(field) {
        // The console shows no field for these, such as a quantity.
        if (field.schema.anyOf || field.schema.oneOf || field.schema.allOf) return null;
        fields.set(field.idSchema.$id, field);
        return React.createElement(SchemaField, field);
      },
    },
    ArrayFieldTemplate(list) {
      lists.set(list.idSchema.$id, list);
      return list.items.map((item) => React.createElement(React.Fragment, { key: item.key }, item.children));
    },
  };

  function type(id, value) {
    if (!fields.has(id)) throw new Error(`the form has no field ${id}`);
    if (typeof value !== 'object') return act(() => fields.get(id).onChange(value));
    for (const [key, child] of Object.entries(value)) {
      if (Array.isArray(value) && lists.get(id).items.length <= key) act(() => lists.get(id).onAddClick());
      type(`${id}_${key}`, child);
    }
  }

  const form = create(React.createElement(Form, props));
  type('root_spec', input);
  return pruned(form.getInstance().state.formData);
}

// Before it submits, the console drops all that is empty. It keeps false and 0.
function pruned(value) {
  if (value === null || value === '') return undefined;
  if (typeof value !== 'object') return value;
  const kept = Object.entries(value)
    .map(([key, child]) => [key, pruned(child)])
    .filter(([, child]) => child !== undefined);
  if (kept.length === 0) return undefined;
  return Array.isArray(value) ? kept.map(([, child]) => child) : Object.fromEntries(kept);
}

const { schema, sample, inputs } = JSON.parse(fs.readFileSync(0, 'utf8'));
// The console shows no status, and brings its own schema for the metadata.
delete schema.properties.status;
schema.properties.metadata = { type: 'object', properties: { name: { type: 'string' } } };
console.log(JSON.stringify(inputs.map((input) => submitted(schema, sample, input))));
