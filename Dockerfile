FROM python:3.11-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
# The dependencies come first, so that a change to the source does not install them again.
# Nothing is fetched but what the two lists name. `bash docker/pin` writes them.
COPY docker docker
RUN pip install --require-hashes -r docker/build-tools.txt \
    && pip wheel --require-hashes --no-build-isolation -r docker/requirements.txt --wheel-dir /wheels \
    && python -m venv --without-pip /opt/clarimeter \
    && pip --python /opt/clarimeter install --no-index /wheels/*
COPY . .
RUN pip wheel --no-deps --no-build-isolation . --wheel-dir dist \
    && pip --python /opt/clarimeter install --no-index dist/*

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home --uid 10001 clarimeter && install -d -o clarimeter -m 700 /data
COPY --from=build /opt/clarimeter /opt/clarimeter
ENV PATH=/opt/clarimeter/bin:$PATH CLARIMETER_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/clarimeter
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["clarimeter"]
CMD ["serve", "--host", "0.0.0.0"]
