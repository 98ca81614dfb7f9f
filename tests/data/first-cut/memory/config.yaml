# Zeref's settings for this project, shared through git.
format: 1

# abstract: personal data becomes placeholders. exact: it is kept.
# local-only: nothing goes to git, handoffs, exports or the network.
privacy: abstract

# committed: the Markdown views are in git. ignored: each clone renders its own.
views: committed

# In tokens.
# budgets: {hot: 1000, index: 1500, section: 1500, recall: 1500, handoff: 2000}

# Regular expressions: `credentials` are refused, `personal` are replaced, `allow` are left alone.
# redaction:
#   credentials: {deploy key: 'dk_[0-9a-f]{32}'}
#   personal: {customer number: 'CUST-\d{6}'}
#   allow: ['support@example\.com']

# Groups of words: products that do the same job, words that mean the same, and opposites.
# lexicon:
#   alternatives: [[LegacyQueue, NextQueue]]
#   synonyms: [[tenant, workspace]]
#   opposites: [[armed, disarmed]]
