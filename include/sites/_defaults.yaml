# yaml-language-server: $schema=_schema.json
# Every site file is laid over this one, key by key. The figures shown are the built-in ones.

# timezone: UTC

# fetch:
#   user_agent: "teiten (+https://example.com/about-our-crawler)"   # tell shops who is asking
#   delay: 1             # seconds between requests; robots.txt can lengthen it
#   concurrency: 4
#   timeout: 30          # seconds for a whole request
#   retry: {attempts: 4, strategy: exponential, first: 0.5, multiplier: 2, cap: 30, jitter: true}

# Airflow retries a whole task, which resumes where it stopped.
# airflow:
#   retries: 5
#   retry_delay: 60
#   retry_exponential_backoff: 2
#   max_retry_delay: 3600

# Whole calendar months to keep before the current one, such as 12; null keeps everything.
# retention:
#   archive: null
#   page_log: null

# health:
#   schedule: "0 7 * * *"                # of the DAG health, in the time zone above
#   team: []                             # login names; each incident goes to one of them, drawn at random
#   holidays: []                         # no new items are expected on these, as in [12-25, sunday]

# alerts:
#   channels: []                         # Apprise addresses, as in ["${conn:slack.password}", "${env:ALERT_MAIL}"]
